import './newest-dsh';
import '../agents/tower-with-dsh.test';
